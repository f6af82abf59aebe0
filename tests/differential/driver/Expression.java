import java.util.ArrayList;
import java.util.List;

/**
 * An int expression. It names its target, and {@link ExpressionWriter} looks that up anew each time, so a use of
 * something that an edit has removed falls away as it would by hand. {@code number} is a literal, or picks a spelling.
 */
record Expression(Form form, String type, String member, int number, List<Expression> operands) {
    enum Form {
        LITERAL(0), ARGUMENT(0), SUM(2), BRANCH(3), LAMBDA(2), ANONYMOUS(2), FAULT(0),
        MEMBER(1), OWN_MEMBER(1), SUPER_CALL(1), REFLECTIVE_CALL(1), INSTANCE_OF(0), SHAPE(0), FOR_NAME(0),
        RESOURCE(0), FILE(0), LISTING(0), PROPERTY(0);

        final int arity;

        Form(int arity) {
            this.arity = arity;
        }
    }

    static Expression of(Form form, int number, Expression... operands) {
        return new Expression(form, "", "", number, List.of(operands));
    }

    Expression withOperand(int index, Expression operand) {
        List<Expression> changed = new ArrayList<>(operands);
        changed.set(index, operand);
        return new Expression(form, type, member, number, changed);
    }
}
