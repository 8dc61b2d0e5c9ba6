import java.lang.reflect.*;
import java.util.*;

/**
 * Calls each of the methods on a real JVM. A line has the name, the arguments, the result or T for a throw,
 * and then the arrays as the call left them.
 */
class Cases {
    static final long[] INTEGERS = {0, 1, -1, 2, 3, 31, 32, 65, -129, 40000, 0x1234567, Integer.MIN_VALUE,
        Integer.MAX_VALUE, 1L << 32, 0x123456789abcdef1L, Long.MIN_VALUE, Long.MAX_VALUE};
    static final double[] REALS = {0, -0.0, 1, -2.75, 0.1, 1e-40, 3e9, -3e9, 1e19, -1e19, 1e300, 5e-324,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 2147483647.5, 16777217};
    static final Random RANDOM = new Random(1);

    static Object sample(Class<?> type, int number) {
        if (type.isArray()) {
            if (number == 16) return null;
            Object array = Array.newInstance(type.getComponentType(), number % 4 + 2);
            for (int i = 0; i < Array.getLength(array); i++)
                Array.set(array, i, sample(type.getComponentType(), RANDOM.nextInt(17)));
            return array;
        }
        long n = INTEGERS[number];
        double x = REALS[number];
        return Map.of(byte.class, (byte) n, char.class, (char) n, short.class, (short) n, int.class, (int) n,
            long.class, n, float.class, (float) x, double.class, x).get(type);
    }

    /** The type's letter, and then the value's bits, or an array's length and elements. */
    static String show(Class<?> type, Object value) {
        if (value == null) return " N";
        if (type.isArray()) {
            String text = " [" + type.getComponentType().descriptorString().charAt(0) + " " + Array.getLength(value);
            for (int i = 0; i < Array.getLength(value); i++) text += show(type.getComponentType(), Array.get(value, i));
            return text;
        }
        long bits = value instanceof Float x ? Float.floatToIntBits(x)
            : value instanceof Double x ? Double.doubleToLongBits(x)
            : value instanceof Character c ? c : ((Number) value).longValue();
        return " " + type.descriptorString() + " " + bits;
    }

    public static void main(String[] unused) throws IllegalAccessException {
        StringBuilder out = new StringBuilder();
        for (Method method : Methods.class.getDeclaredMethods()) {
            Class<?>[] types = method.getParameterTypes();
            for (int round = 0; round < (types.length == 1 ? 17 : 17 * 17); round++) {
                Object[] args = new Object[types.length];
                out.append(method.getName() + " " + args.length);
                for (int i = 0; i < args.length; i++) {
                    args[i] = sample(types[i], i == 0 ? round % 17 : i == 1 ? round / 17 : RANDOM.nextInt(17));
                    out.append(show(types[i], args[i]));
                }
                try {
                    out.append(show(method.getReturnType(), method.invoke(null, args)));
                } catch (InvocationTargetException thrown) {
                    out.append(" T");
                }
                for (int i = 0; i < args.length; i++) if (types[i].isArray()) out.append(show(types[i], args[i]));
                out.append("\n");
            }
        }
        System.out.print(out);
    }
}
