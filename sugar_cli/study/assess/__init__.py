"""How good a model is: held-out predictions, the estimated error, and cautions."""
