<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.pubsub</groupId>
    <artifactId>pubsub-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pubsub-checks</artifactId>
  <description>Tests of the whole repository: the direction of imports, and the snippets and links in the docs</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <!-- These only put the modules earlier in the build: their classes are read from disk. -->
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-live</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-spring-boot-starter</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-examples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <type>pom</type>
    </dependency>
  </dependencies>
</project>
