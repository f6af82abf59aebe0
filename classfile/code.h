/* The Code attribute and its instructions (JVMS 4.7.3 and chapter 6). */
#ifndef CF_CODE_H
#define CF_CODE_H

#include "classfile/class.h"

/* The opcodes that we name. Families are runs of these. */
enum {
    CF_OP_NOP = 0x00,
    CF_OP_ACONST_NULL = 0x01,
    CF_OP_ICONST_0 = 0x03,
    CF_OP_LCONST_0 = 0x09,
    CF_OP_BIPUSH = 0x10,
    CF_OP_SIPUSH = 0x11,
    CF_OP_LDC = 0x12,
    CF_OP_LDC_W = 0x13,
    CF_OP_LDC2_W = 0x14,
    CF_OP_ILOAD = 0x15,
    CF_OP_ALOAD = 0x19,
    CF_OP_ILOAD_0 = 0x1a,
    CF_OP_ALOAD_3 = 0x2d,
    CF_OP_AALOAD = 0x32,
    CF_OP_ISTORE = 0x36,
    CF_OP_ASTORE = 0x3a,
    CF_OP_ISTORE_0 = 0x3b,
    CF_OP_ASTORE_3 = 0x4e,
    CF_OP_IASTORE = 0x4f,
    CF_OP_SASTORE = 0x56,
    CF_OP_POP = 0x57,
    CF_OP_POP2 = 0x58,
    CF_OP_DUP = 0x59,
    CF_OP_DUP2_X2 = 0x5e,
    CF_OP_SWAP = 0x5f,
    CF_OP_IINC = 0x84,
    CF_OP_IFEQ = 0x99,
    CF_OP_IFNE = 0x9a,
    CF_OP_GOTO = 0xa7,
    CF_OP_JSR = 0xa8,
    CF_OP_RET = 0xa9,
    CF_OP_TABLESWITCH = 0xaa,
    CF_OP_LOOKUPSWITCH = 0xab,
    CF_OP_IRETURN = 0xac,
    CF_OP_ARETURN = 0xb0,
    CF_OP_RETURN = 0xb1,
    CF_OP_GETSTATIC = 0xb2,
    CF_OP_PUTSTATIC = 0xb3,
    CF_OP_GETFIELD = 0xb4,
    CF_OP_PUTFIELD = 0xb5,
    CF_OP_INVOKEVIRTUAL = 0xb6,
    CF_OP_INVOKESPECIAL = 0xb7,
    CF_OP_INVOKESTATIC = 0xb8,
    CF_OP_INVOKEINTERFACE = 0xb9,
    CF_OP_INVOKEDYNAMIC = 0xba,
    CF_OP_NEW = 0xbb,
    CF_OP_NEWARRAY = 0xbc,
    CF_OP_ANEWARRAY = 0xbd,
    CF_OP_ATHROW = 0xbf,
    CF_OP_CHECKCAST = 0xc0,
    CF_OP_INSTANCEOF = 0xc1,
    CF_OP_WIDE = 0xc4,
    CF_OP_MULTIANEWARRAY = 0xc5,
    CF_OP_IFNULL = 0xc6,
    CF_OP_IFNONNULL = 0xc7,
    CF_OP_GOTO_W = 0xc8,
    CF_OP_JSR_W = 0xc9,
};

enum { CF_HANDLER_SIZE = 8 };

typedef struct {
    uint16_t max_stack, max_locals;
    br_str instructions;
    uint16_t handler_count;
    const uint8_t *handlers; /* start, end, handler and catch type: a u2 each */
    cf_attributes attributes;
} cf_code;

/* False if the method has no Code attribute, or a malformed one. */
bool cf_code_parse(cf_code *code, const cf_member *method);

typedef struct {
    uint32_t pc, size;
    uint8_t opcode;
    const uint8_t *bytes; /* from the opcode on; all `size` of them are in bounds */
} cf_instruction;

/* Steps on from `at`, which starts zeroed. After false, at->pc is the code's length unless the code is malformed. */
bool cf_instruction_next(cf_instruction *at, const cf_code *code);
/* Its constant pool operand, or 0. */
uint16_t cf_instruction_constant(const cf_instruction *at);
/* The number of places that it can jump to: 1 for a branch, the cases and the default for a switch, else 0. */
uint32_t cf_instruction_jump_count(const cf_instruction *at);

typedef struct {
    uint32_t operand, width; /* where in the instruction the offset lies, and its size: 2 or 4 */
    int64_t target;          /* not checked against the code's length */
} cf_jump;

cf_jump cf_instruction_jump(const cf_instruction *at, uint32_t number);

typedef struct {
    uint32_t first, last; /* both 0 without a LineNumberTable */
} cf_line_range;

cf_line_range cf_method_lines(const cf_class *cls, const cf_member *method);

/* Takes the next type off a descriptor, or off a method descriptor's parameters. Empty at ")" or the end. */
br_str cf_descriptor_next(br_str *rest);
br_str cf_descriptor_result(br_str method_descriptor);
/* 0 for void, 2 for long and double, else 1. */
unsigned cf_type_slots(br_str type);
/* The class that a type, or its array's element, names. Empty for primitives. */
br_str cf_type_class(br_str type);

#endif
