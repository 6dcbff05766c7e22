"""EmbedNN: a classifier that is trained together with a loss on pairs of rows."""
