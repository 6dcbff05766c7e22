"""The baselines of the two papers and of the table benchmark: SVMs, RBMs, trees and others."""
