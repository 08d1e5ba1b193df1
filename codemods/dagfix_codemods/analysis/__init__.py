"""Questions about the user's code: what a name means, when it runs, where a value goes."""
