"""The figures and tables of the experiment `beyond`: sugar-plus beside the papers' methods."""
