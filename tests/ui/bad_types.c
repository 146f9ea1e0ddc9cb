struct Flags { unsigned low : 1; };
