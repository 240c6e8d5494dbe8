//! Who may go where there is no room to pass.

pub(crate) mod right_of_way;
