/*
 * The inert statements of a static initialiser: those that give one field a value made of constants, cannot throw and
 * do nothing else. Such a statement counts for the users of its field, and not for all users of the class.
 */
#ifndef IDX_INERT_H
#define IDX_INERT_H

#include "index/program/program.h"

/* Of the inert statement that gives the field its value, and its place among the other code. 0 if there is none. */
uint64_t idx_print_inert(idx_program *program, uint32_t field);
/* Of the rest of the class's initialiser. 0 if there is none. */
uint64_t idx_print_active(idx_program *program, uint32_t cls);

#endif
