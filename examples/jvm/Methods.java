/** Whole methods for the baseline compiler: some of each kind of bytecode. */
class Methods {
    // Integers.
    static int gcd(int a, int b) {
        while (b != 0) {
            int rest = a % b;
            a = b;
            b = rest;
        }
        return a;
    }

    static int mix(int a, int b) {
        return (a * 1000003 + b - 100 ^ a << b ^ a >> b) - (-a >>> b & 20000 | b & -1);
    }

    static int quotient(int a, int b) { return a / b; }

    // Longs.
    static long power(long base, int exponent) {
        long result = 1;
        for (; exponent != 0; exponent >>>= 1, base *= base) if ((exponent & 1) > 0) result *= base;
        return result;
    }

    static long mixLongs(long a, long b, int n) {
        return (a + 0x9e3779b97f4a7c15L - b ^ a << n ^ b >> n) - (-a >>> n & b | a & 0xff);
    }

    static long quotientOfLongs(long a, long b) { return a / b; }
    static long remainderOfLongs(long a, long b) { return a % b; }

    // Floats and doubles.
    static float polynomial(float x, float y) {
        float sum = 0;
        for (int i = 0; i < 5; i++) sum = (sum * x + 1.5f - y) / 2;
        return -sum;
    }

    static double root(double x, double guess) {
        for (int i = 20; i > 0; i--) guess = guess - (guess * guess - x) / (guess + guess) * 1.0;
        return -guess + 0.1;
    }

    // Comparisons and branches.
    static int orderInts(int a, int b) {
        return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a >= b ? 16 : 0)
            | (a > b ? 32 : 0) | (a < 0 ? 64 : 0) | (a <= 0 ? 128 : 0) | (a == 0 ? 256 : 0) | (a >= 0 ? 512 : 0);
    }

    static int orderLongs(long a, long b) { return a < b ? -1 : a > b ? 1 : 0; }
    static int orderFloats(float a, float b) { return a < b ? -1 : a > b ? 1 : a == b ? 0 : 2; }
    static int orderDoubles(double a, double b) { return a < b ? -1 : a > b ? 1 : a == b ? 0 : 2; }

    static int orderArrays(int[] a, int[] b) {
        int[] c = a != null ? a : b, none = null;
        return (c == a ? 1 : 0) | (c != b ? 2 : 0) | (b == null ? 4 : 0) | (none == a ? 8 : 0);
    }

    // Conversions.
    static long narrow(int a) { return (long) (byte) a + ((long) (char) a << 16) + ((long) (short) a << 40); }
    static double fromInt(int a) { return (double) a * 3 + (float) a; }
    static double fromLong(long a) { return (double) a * 3 + (float) a + (int) a; }
    static long fromFloat(float a) { return (long) a * 3 + (int) a; }
    static long fromDouble(double a) { return (long) a * 3 + (int) a; }
    static float toFloat(double a) { return (float) a; }

    // Arrays.
    static int sortedMedian(int[] a) {
        for (int i = 1; i < a.length; i++) {
            int moving = a[i], j = i;
            for (; j > 0 && a[j - 1] > moving; j--) a[j] = a[j - 1];
            a[j] = moving;
        }
        return a[a.length / 2];
    }

    static int small(byte[] b, char[] c, short[] s, int i) {
        b[i] += c[i];
        c[i] -= s[i];
        s[i] *= b[i];
        return b[i] + c[i] + s[i];
    }

    static double scale(float[] f, double[] d) {
        double sum = 0;
        for (int i = 0; i < f.length; i++) {
            d[i] *= f[i];
            f[i] += 1;
            sum += d[i];
        }
        return sum;
    }

    static long trace(long[][] rows) {
        long sum = 0;
        for (int i = 0; i < rows.length; i++) sum = 31 * sum + rows[i][i];
        return sum;
    }

    // The operand stack: these make javac copy values under others.
    static long chains(int[] a, long[] l, int i) {
        int x, y;
        long u, v;
        x = y = a[i]++;
        u = v = l[i]++;
        return x + y + u + v + (a[0] = x + 1) + (l[0] = u + 1);
    }
}
