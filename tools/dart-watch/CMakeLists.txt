dart_add_program(dart-watch main.c)
