//! missed_fix
