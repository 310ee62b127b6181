dart_add_program(dart-plan main.c)
