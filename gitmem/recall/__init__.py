"""Loading, finding, filing and tidying memory."""
