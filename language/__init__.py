"""Everything that reads prose: languages, sentences, dates, quantities and meaning."""
