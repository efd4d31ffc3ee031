//! Reports and gates, through the real binaries.

mod agreement;
mod baseline;
mod cargo;
mod config;
mod consumers;
mod fixture;
mod formats;
mod gates;
mod go;
mod model;
mod patch;
mod project;
mod releases;
mod sources;
mod terminal;
