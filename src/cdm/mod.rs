//! Team-CDM: cognitive diagnosis of teams and their members.
