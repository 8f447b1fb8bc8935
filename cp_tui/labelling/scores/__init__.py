"""Each label's share, precision and recall, estimated from the sample."""
