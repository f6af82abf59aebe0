import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Does with ASM what rewrite_bench.c does, in ASM's fastest way: the pool is copied and nothing is recomputed. */
public final class AsmBench {
    /** Long enough for the JIT compiler to finish. The best round counts. */
    private static final long NANOS = 12_000_000_000L;

    private AsmBench() {}

    public static void main(String[] jars) throws IOException {
        List<byte[]> classes = new ArrayList<>();
        for (String jar : jars) classes.addAll(JarClasses.original(new File(jar)).byName.values());
        double best = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < NANOS; ) best = Math.max(best, measure(classes));
        System.out.println((long) best);
    }

    private static double measure(List<byte[]> classes) {
        long done = 0, start = System.nanoTime();
        for (byte[] bytes : classes) {
            ClassReader reader = new ClassReader(bytes);
            ClassWriter writer = new ClassWriter(reader, 0);
            reader.accept(new Prober(writer), 0);
            if (writer.toByteArray().length > 0) done += bytes.length;
        }
        return done * 1e9 / (System.nanoTime() - start);
    }

    private static final class Prober extends ClassVisitor {
        private int nextProbe;

        Prober(ClassVisitor writer) {
            super(Opcodes.ASM9, writer);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            int probe = nextProbe++;
            MethodVisitor writer = super.visitMethod(access, name, type, signature, thrown);
            if ((access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) != 0) return writer;
            return new MethodVisitor(Opcodes.ASM9, writer) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    super.visitIntInsn(Opcodes.SIPUSH, probe);
                    super.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/BlastRadius", "hit", "(I)V", false);
                }

                @Override
                public void visitMaxs(int stack, int locals) {
                    super.visitMaxs(Math.max(stack, 1), locals);
                }
            };
        }
    }
}
