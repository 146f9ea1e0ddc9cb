use symbols_runtime::kernels;

kernels! { struct Missing = "no_such_file.cl"; }
kernels! { struct Semicolon = "bad_kernels.cl", options = "-D SEMICOLON"; }
kernels! { struct Header = "bad_kernels.cl", options = "-D HEADER"; }
kernels! { struct Empty = "bad_kernels.cl"; }
kernels! { struct BadOption = "bad_kernels.cl", options = "-D"; }
kernels! { struct BadKey = "bad_kernels.cl", flags = "-w"; }

fn main() {}
