"""`make bench`: the product's own training code, timed beside its peers."""
