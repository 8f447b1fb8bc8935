"""The certificate, and its wording."""
