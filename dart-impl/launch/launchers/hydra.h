/* What the files of MPICH's launchers share. */
#ifndef DART_LAUNCH_LAUNCHERS_HYDRA_H
#define DART_LAUNCH_LAUNCHERS_HYDRA_H

#include "launch/launcher.h"

#define DART_QUIRKS_OF_MPICH                                                                       \
  (DART_QUIRKS_OF_ALL | DART_QUIRK(C_COMMENT) | DART_QUIRK(SPACED_COLON) |                         \
   DART_QUIRK(SLOTS_COUNT) | DART_QUIRK(ZERO_COUNT) | DART_QUIRK(OPENMPI_FIELD))

/* For rules that bind to objects. */
dart_binder_t dart_hydra_bind;

extern const dart_setting_t dart_hydra_settings[];
extern const dart_form_t dart_hydra_forms[];
dart_emitter_t dart_hydra_write_command;

#endif
