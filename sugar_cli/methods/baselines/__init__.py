"""The methods that the two papers compare with: SVMs, RBMs, graph methods and others."""
