//! Masking, from the spotting of a credential to the text that results.
