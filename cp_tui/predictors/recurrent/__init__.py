"""The BiLSTM."""
