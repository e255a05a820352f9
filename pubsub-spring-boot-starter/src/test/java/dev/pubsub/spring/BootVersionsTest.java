package dev.pubsub.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tests of this module must run on the drivers that a Boot application really gets. */
class BootVersionsTest {

    @ParameterizedTest
    @CsvSource({
        "lettuce.version, io.lettuce.core.RedisClient",
        "netty.version, io.netty.channel.Channel",
        "mongodb.version, com.mongodb.client.MongoClient",
        "mongodb.version, com.mongodb.ConnectionString",
        "jackson-bom.version, tools.jackson.databind.ObjectMapper",
        "micrometer.version, io.micrometer.core.instrument.Meter"
    })
    void theClassPathHasTheVersionOfBootsBom(String property, Class<?> type) throws Exception {
        String version = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new File(System.getProperty("boot.bom")))
                .getElementsByTagName(property)
                .item(0)
                .getTextContent();

        assertThat(type.getProtectionDomain().getCodeSource().getLocation().getPath())
                .endsWith("-" + version + ".jar");
    }
}
