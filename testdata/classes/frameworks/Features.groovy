package frameworks

import spock.lang.Specification

class Features extends Specification {
    def "a feature has a name of its own"() {
        expect:
        helper() == 1
    }

    def helper() { 1 }
}
