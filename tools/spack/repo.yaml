repo:
  namespace: dart_locality
