"""Pull requests on GitHub and on Gitea or Forgejo."""
