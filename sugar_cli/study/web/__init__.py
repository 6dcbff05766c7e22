"""The HTML page of `sugar fit --report`, about one model of a user's table."""
