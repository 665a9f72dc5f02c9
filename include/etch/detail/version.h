#ifndef ETCH_VERSION_H
#define ETCH_VERSION_H

#define ETCH_VERSION "2.0.0"

#endif
