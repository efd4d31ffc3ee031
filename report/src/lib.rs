//! One coverage model, and the reports and gates that read it.
