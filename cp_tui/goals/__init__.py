"""What a labelling can certify, with a folder for each goal."""
