"""The request schemas that several services share."""
