"""Models for a lab's own labels: teaching, fine-tuning, exporting and using them."""
