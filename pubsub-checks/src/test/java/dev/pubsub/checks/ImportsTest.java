package dev.pubsub.checks;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The direction of imports, over the main code of every module but the benchmarks. */
class ImportsTest {
    private static JavaClasses classes;

    @BeforeAll
    static void readClasses() {
        List<Path> folders = Repository.modules().stream()
                .filter(module -> Files.exists(module.resolve("src/main")) && !module.endsWith("pubsub-bench"))
                .map(module -> module.resolve("target/classes"))
                .toList();
        assertThat(folders).allSatisfy(folder -> assertThat(folder).isDirectory());
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false); // Reading the JDK takes seconds.
        classes = new ClassFileImporter().importPaths(folders);
    }

    @Test
    void packagesFormNoCircle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(classes);
    }

    /** Each row gives a package and all the packages of ours that it may use. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            dev.pubsub.spi,          dev.pubsub.spi
            dev.pubsub.internal,     dev.pubsub.spi
            dev.pubsub,              dev.pubsub.internal dev.pubsub.spi
            dev.pubsub.spi.config,   dev.pubsub dev.pubsub.spi
            dev.pubsub.local..,      dev.pubsub dev.pubsub.spi..
            dev.pubsub.redis..,      dev.pubsub dev.pubsub.spi..
            dev.pubsub.mongo..,      dev.pubsub dev.pubsub.spi..
            dev.pubsub.testkit..,    dev.pubsub dev.pubsub.spi..
            dev.pubsub.json..,       dev.pubsub
            dev.pubsub.live..,       dev.pubsub
            dev.pubsub.micrometer.., dev.pubsub
            dev.pubsub.spring..,     dev.pubsub dev.pubsub.json dev.pubsub.micrometer
            dev.pubsub.cli..,        dev.pubsub dev.pubsub.spi.. dev.pubsub.json dev.pubsub.live dev.pubsub.local
            """)
    void aPackageUsesOnlyWhatLiesBelowIt(String user, String allowed) {
        String[] packages = Stream.concat(Stream.of(user), Stream.of(allowed.split(" ", -1)))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage(user)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.pubsub..").and(resideOutsideOfPackages(packages)))
                .check(classes);
    }
}
