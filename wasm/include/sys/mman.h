/* WebAssembly has one block of memory, and takes no advice on it. */
