<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.pubsub</groupId>
    <artifactId>pubsub-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pubsub-core</artifactId>
  <description>Routing, subscriptions, batching, replay and presence</description>

  <properties>
    <!-- The stress tests need the optimising compiler, which reorders more. -->
    <argLine>-Xmx1g</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
