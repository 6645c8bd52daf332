/// A sweep spends much of its time on making and dropping Lua's small objects.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pleach::run_program()
}
