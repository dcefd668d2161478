"""The review page: server-rendered, for one reviewer, on loopback. It needs the extra `web`."""
