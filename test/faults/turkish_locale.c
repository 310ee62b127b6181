/* A preload that sets the locale, as a program that uses the library may. */
#include <locale.h>
#include <stdlib.h>

__attribute__((constructor)) static void set_locale(void) {
  if (!setlocale(LC_ALL, "tr_TR") || *localeconv()->decimal_point != ',')
    abort();
}
