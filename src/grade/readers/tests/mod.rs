//! Tests of the readers, through their public interface.
