"""The figures, tables and claims of semi-supervised embedding (EmbedNN)."""
