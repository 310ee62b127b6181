/* A preload under which PAPI does not start. */
int PAPI_library_init(int version) {
  (void)version;
  return -3; /* PAPI_ESYS */
}
