use std::os::unix::process::CommandExt;

fn between_fork_and_exec() -> std::io::Result<()> {
    Ok(()) //~ 20
}

fn main() {
    let mut command = std::process::Command::new("true"); //~ 20
    unsafe { command.pre_exec(between_fork_and_exec) }; //~ 20
    println!("{}", command.status().unwrap().success()); //~ 20
}
