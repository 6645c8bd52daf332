mod checks;
mod edits;
mod files;
mod mutations;
mod reference;
mod safety;
mod schemas;
