/* The texts in AWS's XML answers, by their elements' names. */
#ifndef STORE_XML_H
#define STORE_XML_H

#include "common/memory.h"

/* None if the XML is malformed. Free `items`. */
br_strs xml_texts(br_arena *arena, br_str xml, const char *element);
/* Or NULL. */
const char *xml_first(br_arena *arena, br_str xml, const char *element);

#endif
