//! Player profiles from counts of codes.
