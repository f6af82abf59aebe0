package blastradius;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

/** The one class of ours on a fork's class path. The rest lives in a loader below, which the tests cannot see. */
final class Boot {
    private Boot() {}

    public static void main(String[] arguments) throws Exception {
        URL[] runner = {new File(arguments[0]).toURI().toURL()};
        ClassLoader hidden = new URLClassLoader(runner, Boot.class.getClassLoader());
        ((Runnable) hidden.loadClass("blastradius.runner.Fork").getConstructor().newInstance()).run();
    }
}
