package blastradius.maven;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * An object of a plugin's class, which we cannot link to. A mojo's parameters are its fields, and their names are the
 * plugin's public contract, whereas their accessors come and go.
 */
final class Reflected {
    private final Object target;

    Reflected(Object target) {
        this.target = target;
    }

    /** Null if the field is unset, or if this version of the plugin lacks it. */
    Object get(String name) throws ReflectiveOperationException {
        Field field = field(name);
        return field == null ? null : field.get(target);
    }

    boolean isTrue(String name) throws ReflectiveOperationException {
        return Boolean.TRUE.equals(get(name));
    }

    /** Null in place of blank text. */
    String text(String name) throws ReflectiveOperationException {
        String text = String.join(",", texts(name)).trim();
        return text.isEmpty() ? null : text;
    }

    /** The items of an array or collection, or the one value, as text. */
    List<String> texts(String name) throws ReflectiveOperationException {
        Object value = get(name);
        if (value instanceof Object[]) value = Arrays.asList((Object[]) value);
        Collection<?> items = value instanceof Collection ? (Collection<?>) value : Collections.singleton(value);
        return items.stream().filter(Objects::nonNull).map(Object::toString).collect(Collectors.toList());
    }

    void set(String name, Object value) throws ReflectiveOperationException {
        Field field = field(name);
        if (field == null) throw new NoSuchFieldException(name);
        field.set(target, value);
    }

    void setIfPresent(String name, Object value) throws ReflectiveOperationException {
        if (field(name) != null) set(name, value);
    }

    /** Replaces a logger, if this version of the plugin has it, with one that does nothing. */
    void silence(String name) throws ReflectiveOperationException {
        Field field = field(name);
        if (field == null || !field.getType().isInterface()) return;
        field.set(target, Proxy.newProxyInstance(field.getType().getClassLoader(), new Class<?>[] {field.getType()},
                (proxy, method, arguments) -> method.getReturnType() == boolean.class ? false : null));
    }

    boolean hasMethod(String name) {
        return method(name) != null;
    }

    /** Calls a method that needs no arguments. */
    Object call(String name) throws ReflectiveOperationException {
        Method method = method(name);
        if (method == null) throw new NoSuchMethodException(name);
        method.setAccessible(true);
        if (!method.isVarArgs()) return method.invoke(target);
        return method.invoke(target, Array.newInstance(method.getParameterTypes()[0].getComponentType(), 0));
    }

    private Field field(String name) {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!field.getName().equals(name)) continue;
                field.setAccessible(true);
                return field;
            }
        }
        return null;
    }

    private Method method(String name) {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                boolean needsNoArguments = method.getParameterCount() == (method.isVarArgs() ? 1 : 0);
                if (method.getName().equals(name) && needsNoArguments) return method;
            }
        }
        return null;
    }
}
