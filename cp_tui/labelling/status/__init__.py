"""How a labelling is getting on."""
