"""What diff calls a change, and what it says of the code that uses the library."""

import json
import re

from harness import FRAMEWORKS, Case, compile_java

# Each {{old|new}} is where the two versions differ.
LIBRARY = """
package lib;
public class Api extends Parent {
    {{|Runnable earlier() { return () -> new Object() {}.hashCode(); } }}
    public static final int LIMIT = {{1|2}};
    public {{|final}} int count = 0;
    public Runnable same() { return () -> new Object() {}.toString(); }
    public static int compute() { return helper(); }
    private static int helper() { return {{1|2}}; }
    public static int steady() { return 0; }
    {{public static void gone() {} |}}
    public {{|static}} void moved() {}
    {{public|}} void narrowed() {}
    {{public void lifted() {} |}}
}
package lib; public class Key { public int hashCode() { return {{1|2}}; } }
package lib; public {{|final}} class Open {}
package lib; public {{|abstract}} class Plain {}
package lib; public class Template { public {{|final}} void step() {} }
package lib; public interface Listener { {{|void added();}} {{|default void harmless() {} }} }
package lib; public {{class|interface}} Shifting { public static void call() {} }
package lib; {{public class Dropped {} |}}
package lib; {{|@Deprecated}} class Aging {}
package lib; public class Parent { {{|public void lifted() {} }} }
"""

USERS = """
package app;
import lib.*;
import org.junit.jupiter.api.*;
class Service { static int work() { return Api.compute(); } }
class Links {
    void all(Api api) {
        Api.gone(); api.moved(); api.narrowed(); api.lifted(); api.count = 1;
        new Plain(); new Dropped(); Shifting.call();
    }
}
class Heir extends Open {}
class Steps extends Template { public void step() {} }
class Ear implements Listener {}
class ServiceTest {
    @Test void reaches() { Service.work(); }
    @Test void steady() { Api.steady(); }
    @Test void throughTheJdk() { new java.util.HashSet<Object>().add(new Key()); }
    @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.MethodSource("rows")
    void fed(int row) {}
    static int[] rows() { return new int[] {Service.work()}; }
}
class PreparedTest {
    @BeforeEach void prepare() { Service.work(); }
    @Nested class Inner { @Test void empty() {} }
}
"""


def version(side: int) -> str:
    return re.sub(r"\{\{(.*?)\|(.*?)\}\}", lambda choice: choice[side], LIBRARY)


class Diff(Case):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        old = compile_java(cls.folder / "old", version(1), "-g")
        compile_java(cls.folder / "new", version(2), "-g")
        compile_java(cls.folder / "bare", version(1).replace("{ return", "{\n return"), "-g:none")
        compile_java(cls.folder / "app", USERS, "-cp", ":".join([old, *FRAMEWORKS]))

    def impact(self, *arguments: str) -> dict[str, list[dict[str, str | int]]]:
        return json.loads(self.run_brscan("diff", "--format", "json", *arguments, "old", "new", status=1)[0])

    def test_debug_data_is_no_change(self) -> None:
        self.assertEqual(self.rows("diff", "old", "bare"), [])

    def test_each_change_is_named_and_renumbering_is_none(self) -> None:
        rows = self.rows("diff", "old", "new", status=1)
        self.assertCountEqual(
            [row for row in rows if row[1].startswith(("lib.Api", "lib.Aging", "lib.Dropped", "lib.Open"))],
            [
                ("changed", "lib.Aging", "annotations"),
                ("changed", "lib.Api#LIMIT:I", "declaration"),
                ("changed", "lib.Api#count:I", "declaration"),
                ("changed", "lib.Api#helper()I", "code"),
                ("changed", "lib.Api#moved()V", "declaration"),
                ("changed", "lib.Api#narrowed()V", "declaration"),
                ("changed", "lib.Open", "header"),
                ("added", "lib.Api#earlier()Ljava/lang/Runnable;", ""),
                ("added", "lib.Api#lambda$earlier$0()V", ""),
                ("added", "lib.Api$1", ""),
                ("removed", "lib.Api#gone()V", ""),
                ("removed", "lib.Api#lifted()V", ""),
                ("removed", "lib.Dropped", ""),
            ],
        )

    def test_unreadable_input_is_status_2(self) -> None:
        self.assertIn("absent: No such file", self.run_brscan("diff", "old", "absent", status=2)[1])

    def test_impact_finds_callers_and_tests(self) -> None:
        result = self.impact("--impact", "app")
        work = {"status": "caller", "name": "app.Service#work()I", "reaches": "lib.Api#helper()I", "edges": 2}
        self.assertIn(work, result["callers"])
        self.assertEqual(
            {test["name"]: test["reaches"] for test in result["tests"]},
            {
                "app.ServiceTest#reaches": "lib.Api#helper()I",
                "app.ServiceTest#fed": "lib.Api#helper()I",
                "app.ServiceTest#throughTheJdk": "lib.Key#hashCode()I",
                "app.PreparedTest$Inner#empty": "lib.Api#helper()I",
            },
        )
        near = self.impact("--impact", "app", "--max-edges", "2")
        self.assertEqual([test["name"] for test in near["tests"]], ["app.ServiceTest#throughTheJdk"])

    def test_impact_finds_what_no_longer_links(self) -> None:
        expected = {
            "lib.Api#gone()V": "it is gone",
            "lib.Api#moved()V": "it is now static",
            "lib.Api#narrowed()V": "it is no longer accessible",
            "lib.Api#count:I": "it is now final",
            "lib.Plain#<init>()V": "the class is now abstract",
            "lib.Dropped": "the class is gone",
            "lib.Dropped#<init>()V": "the class is gone",
            "lib.Shifting#call()V": "the class is now an interface",
            "lib.Open": "the class is now final",
            "lib.Template#step()V": "it is now final, and this class overrides it",
            "lib.Listener#added()V": "it is abstract, and this class does not implement it",
        }
        for class_path in ("app", "app:old"):
            broken = self.impact("--impact", class_path)["broken"]
            self.assertEqual({link["needs"]: link["cause"] for link in broken}, expected)
