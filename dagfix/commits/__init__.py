"""`dagfix --commit`: the fixes as commits on new branches, with a description for each pull request."""
