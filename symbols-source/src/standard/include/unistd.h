// Host code asks this which system it is on.
#define _POSIX_VERSION 200809L
